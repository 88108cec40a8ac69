<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" xmlns:fbc="http://www.sbml.org/sbml/level3/version1/fbc/version2" level="3" version="1" fbc:required="false">
  <model id="fork" fbc:strict="true">
    <listOfCompartments>
      <compartment id="c" constant="true"/>
    </listOfCompartments>
    <listOfSpecies>
      <species id="M_food" compartment="c" hasOnlySubstanceUnits="false" boundaryCondition="true" constant="false"/>
      <species id="M_sugar" compartment="c" hasOnlySubstanceUnits="false" boundaryCondition="false" constant="false"/>
    </listOfSpecies>
    <listOfParameters>
      <parameter id="zero" value="0" constant="true"/>
      <parameter id="supply" value="2.5" constant="true"/>
      <parameter id="plenty" value="1000" constant="true"/>
    </listOfParameters>
    <listOfReactions>
      <reaction id="R_uptake" reversible="false" fast="false" fbc:lowerFluxBound="zero" fbc:upperFluxBound="supply">
        <listOfReactants>
          <speciesReference species="M_food" stoichiometry="1" constant="true"/>
        </listOfReactants>
        <listOfProducts>
          <speciesReference species="M_sugar" stoichiometry="1" constant="true"/>
        </listOfProducts>
      </reaction>
      <reaction id="R_growth" reversible="false" fast="false" fbc:lowerFluxBound="zero" fbc:upperFluxBound="plenty">
        <listOfReactants>
          <speciesReference species="M_sugar" stoichiometry="0.5" constant="true"/>
        </listOfReactants>
      </reaction>
    </listOfReactions>
  </model>
</sbml>
